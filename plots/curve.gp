# A result against a size, with the errors below. plot.c defines the texts, the tics, the marks, and $points:
# bytes, given, base, tuned, error in percent, held out.
set encoding utf8
set terminal svg size 920,560 dynamic noenhanced font "sans-serif,13" background "white"
given_colour = "#24292f"; held_colour = "#d9480f"; base_colour = "#9aa4af"; tuned_colour = "#1c6fd6"

set logscale x 2
set xrange [x_min:x_max]
set border 3 linecolor "#57606a"
set tics nomirror out scale 0.6
unset mxtics
set grid ytics linecolor "#e4e7eb" linetype 1
set lmargin at screen 0.085
set rmargin at screen 0.965
set multiplot

set tmargin at screen 0.81
set bmargin at screen 0.33
set label 100 title_text at screen 0.085, screen 0.96 left font "sans-serif,17"
set key at screen 0.965, screen 0.925 right top horizontal maxrows 1 samplen 2 reverse Left
set ylabel y_text
set yrange [0:y_max]
set xtics textcolor "white"
plot $points using 1:3 with lines linewidth 1.6 dashtype 2 linecolor rgb base_colour title base_text, \
     $points using 1:4 with lines linewidth 2.2 linecolor rgb tuned_colour title tuned_text, \
     $points using 1:($6 > 0 ? NaN : $2) with points pointtype 7 pointsize point_size linecolor rgb given_colour title given_text, \
     $points using 1:($6 > 0 ? $2 : NaN) with points pointtype 7 pointsize point_size linecolor rgb held_colour title held_text

unset label
unset arrow
unset key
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
