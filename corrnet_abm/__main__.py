from corrnet_abm.cli import main

if __name__ == "__main__":
    main()
