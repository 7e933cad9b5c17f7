package main

import (
	"fmt"
	"image/color"
	"slices"
	"time"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/shortlist/shortlist/bench/internal/workload"
)

// markers tell the systems apart by shape as well as by colour.
var markers = []draw.GlyphStyle{
	{Shape: draw.CircleGlyph{}, Radius: 5, Color: color.RGBA{0, 114, 178, 255}},
	{Shape: draw.BoxGlyph{}, Radius: 4, Color: color.RGBA{213, 94, 0, 255}},
	{Shape: draw.TriangleGlyph{}, Radius: 4.5, Color: color.RGBA{0, 130, 95, 255}},
	{Shape: draw.PyramidGlyph{}, Radius: 4.5, Color: color.RGBA{0, 130, 95, 255}},
	{Shape: draw.CrossGlyph{}, Radius: 4, Color: color.Black},
	{Shape: draw.RingGlyph{}, Radius: 4, Color: color.RGBA{170, 70, 140, 255}},
}

// draw saves a chart of each system's median time for each shape.
func (r run) draw(systems []listSystem, shapes []workload.Shape, medians [][]time.Duration) error {
	plot.DefaultFont.Variant = "Sans"
	p := plot.New()
	p.Title.Text = fmt.Sprintf("A page of %d ids and the exact total, among %s items (left is faster)", workload.PageSize, thousands(r.items))
	p.Title.Padding = 10
	grid := plotter.NewGrid()
	grid.Vertical.Color = color.Gray{220}
	grid.Horizontal.Color = color.Gray{235}
	p.Add(grid)
	for i, s := range systems {
		points := make(plotter.XYs, len(shapes))
		for j, median := range medians[i] {
			points[j] = plotter.XY{X: median.Seconds(), Y: float64(len(shapes) - 1 - j)}
		}
		dots, err := plotter.NewScatter(points)
		if err != nil {
			return err
		}
		dots.GlyphStyle = markers[i]
		p.Add(dots)
		p.Legend.Add(s.name, dots)
	}
	var names []string
	for _, shape := range slices.Backward(shapes) {
		names = append(names, "\u00a0\u00a0"+shape.Name+"\u00a0")
	}
	p.NominalY(names...)
	var ticks plot.ConstantTicks
	for t := time.Microsecond; t <= time.Second; t *= 10 {
		ticks = append(ticks, plot.Tick{Value: t.Seconds(), Label: t.String()})
	}
	p.X.Scale = plot.LogScale{}
	p.X.Tick.Marker = ticks
	p.X.Min = min(p.X.Min, 1e-6)
	p.X.Max = 300 * max(p.X.Max, 1) // This leaves room for the legend after the last tick.
	p.Y.Min = -0.5
	p.Y.Max = float64(len(shapes)) - 0.5
	p.Legend.Top = true
	p.Legend.Padding = 4
	return p.Save(9*vg.Inch, 3.2*vg.Inch, r.chart)
}
