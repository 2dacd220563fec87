from rinkside_rl.cli import main

main()
