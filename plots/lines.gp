# Labelled lines. lines.c defines the texts, labels[], the x axis, and $points: x and y, with a block for each line.
colours = "#1c6fd6 #d9480f #2b8a3e #862e9c #e0a100 #0b7285 #c2255c #5c4033 #74b816 #748ffc #868e96 #24292f"
set label 1 title_text at screen 0.105, screen 0.96 left font "sans-serif,17"
set tmargin at screen 0.9
set bmargin at screen 0.15 + 0.036 * legend_rows
set key at screen 0.105, screen 0.02 left bottom vertical maxrows (legend_rows ? legend_rows : 1) samplen 2 reverse Left font ",12"
set xlabel x_text
set ylabel y_text
set yrange [0:1.08 * y_most]
unset mxtics
plot for [i = 1:|labels|] $points index i - 1 using 1:2 with linespoints linewidth 1.8 pointtype 7 pointsize point_size \
     linecolor rgb word(colours, i) title labels[i]
