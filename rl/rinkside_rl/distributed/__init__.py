"""The thin layer that puts the sampler and the trainer on Ray. Use `start.ray_session` first."""
