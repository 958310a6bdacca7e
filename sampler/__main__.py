from sampler.cli import main

main()
