# What all plots share.
set encoding utf8
set terminal svg size 920,560 dynamic noenhanced font "sans-serif,13" background "white"
given_colour = "#24292f"; held_colour = "#d9480f"; base_colour = "#9aa4af"; tuned_colour = "#1c6fd6"
set border 3 linecolor "#57606a"
set tics nomirror out scale 0.6
set grid ytics linecolor "#e4e7eb" linetype 1
set lmargin at screen 0.105
set rmargin at screen 0.965
