"""The model file: a schema for each version, and the upgrades between them. docs/model-file.md describes it."""
