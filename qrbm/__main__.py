from qrbm.cli import main

main()
