"""Puts the loop's workers and learner on Ray. Use `start.ray_session` first."""
