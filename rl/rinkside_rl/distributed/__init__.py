"""Puts the loop's workers and learner on Ray. Use `ray_session` first."""
