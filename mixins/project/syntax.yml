# The mixins of schema/syntax.yml. After a change, run `osteon generate`.
base:
  - struct: FunctionSyntax
    typescript: { file: syntax.ts, export: functionSyntaxMixin }
    python: { file: syntax.py, export: FunctionSyntaxMixin }
  - struct: SyntaxNode
    typescript: { file: syntax.ts, export: syntaxNodeMixin }
    python: { file: syntax.py, export: SyntaxNodeMixin }
