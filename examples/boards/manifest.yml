base:
  - struct: Board
    typescript: { file: mixins/rules.ts, export: rulesMixin }
  - struct: Point
    typescript: { file: mixins/point.ts, export: pointMixin }
    python: { file: mixins/point.py, export: PointMixin }
project:
  - struct: Board
    typescript: { file: mixins/artifacts.ts, export: artifactMixin }
    python: { file: mixins/artifacts.py, export: ArtifactMixin }
artifacts: artifacts.yml
migrations:
  - { to: 2, file: migrations.ts, export: renamePlated }
