from skillhub.cli import main

main()
