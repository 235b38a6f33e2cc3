from tmend.cli import main

main()
