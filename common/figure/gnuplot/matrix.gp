# $cells<panel>: column, row, the value for the colour, and the number to write. A panel's names
# follow those of the earlier panels in Row[] and Column[]: Rows[] and Columns[] count each panel's.
# Values span orders of magnitude, so the colours follow their logarithms.

most_columns = 0
do for [i = 1:Panel_count] { most_columns = greater(most_columns, Columns[i]) }
numbered = most_columns <= 30
cell_width = numbered ? greater(26, lesser(Column_length * letter + 4, 120.0 / most_columns)) : 9
cell_height = numbered ? 13 : 9
upright = Column_length * letter > cell_width
panel_width = cell_width * most_columns
array Panel_heights[Panel_count]
do for [i = 1:Panel_count] { Panel_heights[i] = cell_height * Rows[i] }
tic_room = Row_length * letter + 6
foot_room = (upright ? Column_length * letter : line) + 10
page_room = greater(620, 130 * sqrt(Panel_count))
most_across = greater(1, floor(page_room / (tic_room + panel_width + 10)))
aside = 72
least_height = 130
x_title = kind eq "overlap" && numbered ? "Numbers: how many are shared" : ""
y_title = ""
scale_title = kind eq "overlap" ? "Morisita-Horn index" : "Share of the sample (%)"

high = most > 0 ? ceil(log10(most)) : 0
low = most > 0 ? lesser(greater(floor(log10(least)), high - 4), high - 1) : -1
shade(value) = value > 0 ? greater(log10(value), low) : low
eval shades
set cbrange [low:high]
eval "set cbtics offset -0.5, 0 (" . powers(low, high) . ")"
unset border
unset xtics
unset ytics

name_columns = 'set for [i = 1:Columns[panel]] \
    label Column[columns_before + i] at first i, \
    screen down(y0 + Rows[panel] * cell_height + (upright ? 4 : 8)) ' . \
    (upright ? "right rotate by 90" : "center")
prepare = 'rows_before = int(sum [i = 1:panel - 1] Rows[i]); \
    columns_before = int(sum [i = 1:panel - 1] Columns[i]); \
    set xrange [0.5:0.5 + 1.0 * panel_width / cell_width]; \
    set yrange [1.0 * panel_height / cell_height + 0.5:0.5]; \
    set for [i = 1:Rows[panel]] label Row[rows_before + i] \
        at screen across(x0 - 4), first i right; \
    eval name_columns; \
    eval panel > 1 ? "unset colorbox" : scale_at(width - aside + 2, y0, 90); \
    set for [i = panel:1] label scale_title at screen across(width - 16), down(y0 + 45) \
        center rotate by 90'
draw = 'plot "$cells" . panel using 1:($3 > 0 ? NaN : $2):(0.48):(0.47) \
        with boxxyerror linecolor rgb 0xf2f2f2, \
    "" using 1:($3 > 0 ? $2 : NaN):(0.48):(0.47):(shade($3)) with boxxyerror linecolor palette' . \
    (!numbered ? "" : ', "" using 1:2:(valid(4) ? brief($4) : ""):\
        (on_shade((shade($3) - low) / (high - low))) \
        with labels font "Helvetica,7" textcolor rgb variable')
