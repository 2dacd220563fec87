"""Run folders, the files of policies and checkpoints, and S3."""
