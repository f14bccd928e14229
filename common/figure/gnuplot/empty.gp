# Stands in for any kind whose table has no rows to draw.

width = 240
height = 60
eval open_page
unset border
unset tics
set label "No data" at screen 0.5, down(30) center textcolor rgb ink
plot [0:1] [0:1] -1
unset multiplot
