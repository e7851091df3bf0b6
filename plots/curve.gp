# A result against x, with the errors below. curve.c defines the texts, the tics, the marks, and $points:
# x, given, base, tuned, error in percent, held out.
if (log_x) { set logscale x 2 }
if (log_y) { set logscale y }
set xrange [x_min:x_max]
unset mxtics
set multiplot

set tmargin at screen 0.81
set bmargin at screen 0.33
set label 100 title_text at screen 0.105, screen 0.96 left font "sans-serif,17"
set key at screen 0.965, screen 0.925 right top horizontal maxrows 1 samplen 2 reverse Left
set ylabel y_text
set yrange [y_min:y_max]
set xtics textcolor "white"
plot $points using 1:3 with lines linewidth 1.6 dashtype 2 linecolor rgb base_colour title base_text, \
     $points using 1:4 with lines linewidth 2.2 linecolor rgb tuned_colour title tuned_text, \
     $points using 1:($6 > 0 ? NaN : $2) with points pointtype 7 pointsize point_size linecolor rgb given_colour title given_text, \
     $points using 1:($6 > 0 ? $2 : NaN) with points pointtype 7 pointsize point_size linecolor rgb held_colour title held_text

unset label
unset arrow
unset key
unset logscale y
set tmargin at screen 0.29
set bmargin at screen 0.11
set xtics textcolor default
set xlabel x_text
set ylabel "error, %"
set yrange [-error_max:error_max]
set ytics error_max
plot $points using 1:($6 > 0 ? NaN : $5) with points pointtype 7 pointsize point_size linecolor rgb given_colour notitle, \
     $points using 1:($6 > 0 ? $5 : NaN) with points pointtype 7 pointsize point_size linecolor rgb held_colour notitle
unset multiplot
