# $marks1: column, row, frequency. A gene that a sample lacks has the colour of 0.

cell = greater(12, lesser(40, 240.0 / Column_count))
grid_width = cell * Column_count
middle(i) = (i - 0.5) * cell
aside = 56
least_height = 90
x_title = "Sample"
y_title = Level

set palette defined (0 "#ffffd9", 1 "#c7e9b4", 2 "#41b6c4", 3 "#1d91c0", 4 "#225ea8", 5 "#081d58")
set cbrange [0:100 * most]
set cbtics step(100 * most, 6) offset -0.5, 0
set object rectangle from graph 0, 0 to graph 1, 1 behind fillcolor rgb "#ffffd9" \
    fillstyle solid 1 noborder
prepare = 'scale_height = lesser(grid_height, 130); \
    eval scale_at(x0 + grid_width + 10, 8, scale_height); \
    set label "Usage (% of reads)" center rotate by 90 \
        at screen across(x0 + grid_width + 52), down(8 + scale_height / 2.0)'
draw = 'plot $marks1 using (middle($1)):2:(cell / 2.0):(0.5):(100 * $3) \
    with boxxyerror linecolor palette'
