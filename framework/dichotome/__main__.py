from dichotome.cli import main

main(prog_name="dichotome")
