from liarsarena.cli import main

main()
