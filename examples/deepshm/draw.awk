# Prints one random draw of shmtrain's network options. Set seed, draw and k with -v.

function pick(choices,    count, choice) {
    count = split(choices, choice, " ")
    return choice[1 + int(rand() * count)]
}

BEGIN {
    srand(seed * 100003 + draw)
    rand() # some awks give neighbouring seeds much the same first number
    printf "--filters %s", pick("32 64 128 256")
    printf " --filter-width %d", 2 + int(rand() * ((k < 10 ? k : 10) - 1))
    printf " --activation %s", pick("relu elu")
    printf " --dense1 %s", pick("16 32 64 128 256")
    printf " --dense2 %s", pick("8 16 32 64")
    for (layer = 0; layer < 3; layer++)
        printf " --dropout%d %s", layer, pick("0 0.1 0.2 0.3 0.4 0.5")
    printf " --batch %s", pick("16 32 64")
    printf " --rate %s", pick("0.00025 0.0005 0.001 0.002")
    printf " --decay %s\n", pick("0 0.3 1 3")
}
