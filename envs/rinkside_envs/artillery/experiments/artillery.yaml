# One policy learns the whole duel against the scripted bot.
# These are also the defaults of any other experiment on Artillery.
game: artillery
opponent: scripted
stop: {seconds: 570}
link: {max_delay: 0.35}
ppo: {gae_lambda: 0.9, entropy: 0.01}
