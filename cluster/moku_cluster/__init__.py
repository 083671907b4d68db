"""Runs Moku's stages as Ray actors. The interface is the command `moku-cluster`."""
