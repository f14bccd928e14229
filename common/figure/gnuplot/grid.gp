# Layout: Row[] down and Column[] across.
# The kind sets grid_width, cell (the narrowest column), aside (room at the right), least_height,
# x_title, y_title and middle(i) of a column, and the commands `prepare` and `draw`, in which x is
# in points and y is the row's number.

upright = Column_length * letter > cell
x0 = 20 + Row_length * letter + 6
grid_height = Row_count * greater(line + 1, 1.0 * least_height / Row_count)
width = greater(x0 + grid_width + aside + 10, x0 + strlen(x_title) * 4.6)
height = 8 + grid_height + (upright ? Column_length * letter : line) + 26
eval open_page

eval frame(x0, 8, grid_width, grid_height)
unset border
unset xtics
unset ytics
set xrange [0:grid_width]
set yrange [Row_count + 0.5:0.5]
set label y_title at screen across(11), down(8 + grid_height / 2.0) center rotate by 90
set label x_title center \
    at screen across(x0 + greater(grid_width, strlen(x_title) * 4) / 2.0), down(height - 10)
set for [i = 1:Row_count] label Row[i] at screen across(x0 - 4), first i right
if (upright) {
    set for [i = 1:Column_count] label Column[i] \
        at first middle(i), screen down(12 + grid_height) right rotate by 90
} else {
    set for [i = 1:Column_count] label Column[i] \
        at first middle(i), screen down(16 + grid_height) center
}
eval prepare
eval draw
unset multiplot
