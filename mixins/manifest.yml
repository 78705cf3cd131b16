# Which export of which file is mixed into which struct of schema/model.yml. Paths are relative to this
# file. After a change, run `osteon generate`.
base: []
