# The mixins of schema/query.yml. After a change, run `osteon generate`.
base:
  - struct: Call
    typescript: { file: query.ts, export: callMixin }
    python: { file: query.py, export: CallMixin }
  - struct: CallValue
    typescript: { file: query.ts, export: callValueMixin }
    python: { file: query.py, export: CallValueMixin }
  - struct: Reference
    typescript: { file: query.ts, export: referenceMixin }
    python: { file: query.py, export: ReferenceMixin }
  - struct: Flow
    typescript: { file: query.ts, export: flowMixin }
    python: { file: query.py, export: FlowMixin }
  - struct: FlowStep
    typescript: { file: query.ts, export: placeMixin }
    python: { file: query.py, export: FlowStepMixin }
  - struct: Limit
    typescript: { file: query.ts, export: placeMixin }
    python: { file: query.py, export: LimitMixin }
