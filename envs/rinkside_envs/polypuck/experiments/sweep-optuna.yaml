# Optuna tunes PPO, and weak trials are stopped early. Needs: pip install 'rinkside[optuna]'
game: polypuck
stop: {steps: 8e6}
sweep:
  search: optuna
  samples: 24
  early_stopping: true
  parameters:
    ppo.lr: {low: 2e-4, high: 1e-2, log: true}
    ppo.entropy: {low: 1e-4, high: 3e-2, log: true}
    ppo.discount: {low: 0.9, high: 0.998}
    ppo.epochs: {low: 1, high: 4}
    model.hidden: [[64, 64], [128, 128]]
