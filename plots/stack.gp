# stack.c defines the texts, the names, the ranges, and $columns: left, right, mark, and the edges of the layers.
array colours[layers] = ["#d0d7de", "#9aa4af", "#57606a", "#8250df", "#c8a7f5", "#1c6fd6", "#79b8ff", "#12a4a4", \
                         "#57b35f", "#f2b134", "#d9480f"]
set label title_text at screen 0.105, screen 0.96 left font "sans-serif,17"
set tmargin at screen 0.91
set rmargin at screen 0.8
set key at screen 0.995, screen 0.91 right top invert samplen 1.5 reverse Left
set xrange [0:right]
set yrange [0:most * 1.05]
set ylabel "watts"
set xlabel x_text
if (x_text eq "") { unset xtics; set bmargin at screen 0.24; set style fill solid noborder } else { set style fill solid border }
plot for [i = 1:layers] $columns using 1:(0):1:2:(column(3 + i)):(column(4 + i)) with boxxyerror \
         linewidth 0.6 linecolor rgb colours[i] title names[i], \
     $columns using (($1 + $2) / 2):3 with points pointtype 13 pointsize 0.8 linecolor rgb given_colour title mark_text
