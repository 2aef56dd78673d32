from gnet.cli import main

main()
