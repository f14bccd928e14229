# $sites<panel>: position, mutability, and the base as 1 to 4 (5 if unknown).
# From[] and To[] bound each panel's CDR1 and CDR2, and are 0 where it has none.

panel_width = 480
panel_height = Panel_count == 1 ? 130 : 70
most_across = ceil(Panel_count / 15.0)
x_title = "Position in the sequence (bases)"
y_title = "Mutability"

array Key[4] = ["A", "C", "G", "T"]
Key_count = has_bases ? 4 : 0
Key_length = 1
array colours[5] = [colour(3), colour(1), colour(4), colour(2), ink]
key_colour(i) = colours[int(i)]

top = 1.15 * most
set xrange [start - 1:end + 1]
set xtics greater(1, step(end - start + 2, 12))
set yrange [0:top]
set ytics step(top, panel_height / 18.0)

prepare = 'do for [i = 2 * panel - 1:2 * panel] { if (To[i] > 0) { \
    set object rectangle from first From[i] - 0.5, graph 0 to first To[i] + 0.5, graph 1 \
        behind fillcolor rgb 0xececec fillstyle solid 1 noborder; \
    set label sprintf("CDR%d", 2 - i % 2) at first (From[i] + To[i]) / 2, graph 1 \
        center offset 0, -0.6 font "Helvetica,7" textcolor rgb ink } }'
draw = 'plot "$sites" . panel using 1:2:(0.85):(key_colour($3)) with boxes linecolor rgb variable'
