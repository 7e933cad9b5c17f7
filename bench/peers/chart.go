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

// marks tell the systems apart by shape as well as by colour.
var marks = []draw.GlyphStyle{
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
	grid.Vertical.Color, grid.Horizontal.Color = color.Gray{220}, color.Gray{235}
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
		dots.GlyphStyle = marks[i]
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
	// The space beyond the last tick is the legend's.
	p.X.Scale, p.X.Tick.Marker, p.X.Min, p.X.Max = plot.LogScale{}, ticks, min(p.X.Min, 1e-6), 300*max(p.X.Max, 1)
	p.Y.Min, p.Y.Max, p.Legend.Top, p.Legend.Padding = -0.5, float64(len(shapes))-0.5, true, 4
	return p.Save(9*vg.Inch, 3.2*vg.Inch, r.chart)
}
