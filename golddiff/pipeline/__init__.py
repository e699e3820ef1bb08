"""The steps of a build, as plain functions."""
