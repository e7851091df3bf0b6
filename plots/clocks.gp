# clocks.c defines the texts, the range, and $points: core clock, given, estimated, and a line's memory clock at its end.
set label title_text at screen 0.105, screen 0.96 left font "sans-serif,17"
set tmargin at screen 0.86
set rmargin at screen 0.85
set key at screen 0.965, screen 0.925 right top horizontal maxrows 1 samplen 2 reverse Left
set xrange [least * 0.98:most * 1.02]
set xlabel "core clock (MHz)"
set ylabel "watts"
plot $points using 1:3 with linespoints pointtype 7 pointsize 0.3 linewidth 1.6 linecolor rgb tuned_colour title estimate_text, \
     $points using 1:($2 > 0 ? $2 : NaN) with points pointtype 7 pointsize 0.6 linecolor rgb given_colour title given_text, \
     $points using 1:($4 > 0 ? $3 : NaN):(sprintf("memory %.0f MHz", $4)) with labels left offset 1.5, 0 font "sans-serif,11" notitle
