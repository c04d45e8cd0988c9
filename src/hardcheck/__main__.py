from hardcheck.cli.main import main

main()
