# Layout: a line for each of Row[], with one x axis; long lists go on in further strips.
# The kind sets strip_width, row_height, x_title and y_title, and the command `draw`, in which y is
# the row's number and shown(row) is that number within the current strip and NaN outside it.

strips = ceil(sqrt(Row_count * row_height / 700.0) - 0.05)
per_strip = ceil(1.0 * Row_count / greater(strips, 1))
strips = ceil(1.0 * Row_count / per_strip)
name_room = Row_length * letter + 8
pitch = name_room + strip_width + 16
width = 20 + strips * pitch
height = 8 + greater(per_strip * row_height, 40) + 34
row_height = (height - 42.0) / per_strip
eval open_page

set label y_title at screen across(11), down((height - 26) / 2.0) center rotate by 90
unset ytics
set border 1
shown(row) = row >= first && row <= last ? row : NaN
do for [strip = 1:strips] {
    first = (strip - 1) * per_strip + 1
    last = lesser(strip * per_strip, Row_count)
    x0 = 20 + (strip - 1) * pitch + name_room
    bottom = 8 + (last - first + 1) * row_height
    eval frame(x0, 8, strip_width, bottom - 8)
    set yrange [last + 0.5:first - 0.5]
    set label x_title at screen across(x0 + strip_width / 2.0), down(bottom + 24) center
    set for [i = first:last] label Row[i] at screen across(x0 - 4), first i right
    set for [i = first:last:2] object rectangle from graph 0, first i - 0.5 \
        to graph 1, first i + 0.5 behind fillcolor rgb 0xf2f2f2 fillstyle solid 1 noborder
    if (prepare ne "") { eval prepare }
    eval draw
    eval clear_marks
}
unset multiplot
