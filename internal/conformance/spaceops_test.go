package conformance

import (
	"slices"

	"github.com/earshot-go/earshot/relevance"
)

// The traces call the plane's second axis y; Earshot calls it z.
func (l line) position() (x, z float32) { return float32(l.X), float32(l.Y) }

func (l line) quantizer() relevance.Quantizer {
	return relevance.NewQuantizer(l.Origin[0], l.Origin[1], l.Cell)
}

func mortonOps(line) ops {
	return ops{
		"encode2": func(l line) any { return decimal(relevance.EncodeMorton2(uint32(l.X), uint32(l.Y))) },
		"encode3": func(l line) any { return decimal(relevance.EncodeMorton3(uint32(l.X), uint32(l.Y), uint32(l.Z))) },
		"decode2": func(l line) any {
			x, y := relevance.DecodeMorton2(uint64(l.Code))
			return list{x, y}
		},
		"decode3": func(l line) any {
			x, y, z := relevance.DecodeMorton3(uint64(l.Code))
			return list{x, y, z}
		},
	}
}

func gridOps(setup line) ops {
	grid := relevance.NewGrid(setup.quantizer())
	return ops{
		"insert": do(func(l line) {
			for _, p := range l.Points {
				grid.Insert(uint32(p[0]), float32(p[1]), float32(p[2]))
			}
			grid.Build()
		}),
		"clear": do(func(line) { grid.Clear() }),
		"query": func(l line) any {
			x, z := l.position()
			ids := grid.AppendWithin(nil, x, z, l.Radius)
			slices.Sort(ids)
			return ids
		},
		"cell": func(l line) any {
			cell := grid.Quantizer().Cell(l.position())
			return object{"cell": list{cell.X, cell.Z}, "key": decimal(grid.Quantizer().Key(l.position()))}
		},
	}
}

func cellSpaceOps(setup line) ops {
	space := relevance.NewCellSpace(setup.quantizer(), setup.Extent)
	return ops{
		"new":      func(line) any { return object{"side": space.Side(), "len": space.Len()} },
		"index_of": func(l line) any { return space.IndexOf(l.position()) },
		"cell_at": func(l line) any {
			cell := space.CellAt(l.Index)
			x, z := space.Corner(l.Index)
			return object{"cell": list{cell.X, cell.Z}, "corner": list{x, z}}
		},
		"indices": func(l line) any {
			x, z := l.position()
			return slices.Collect(space.IndicesInRadius(x, z, l.Radius))
		},
	}
}

func visibilityOps(setup line) ops {
	current, previous := relevance.NewVisibilitySet(setup.Capacity), relevance.NewVisibilitySet(setup.Capacity)
	return ops{
		"insert":          do(func(l line) { current.Insert(l.IDs...) }),
		"remove":          do(func(l line) { current.Remove(l.ID) }),
		"remove_previous": do(func(l line) { previous.Remove(l.ID) }),
		"clear":           do(func(line) { current.Clear() }),
		"contains":        func(l line) any { return current.Contains(l.ID) },
		"diff": func(line) any {
			entered, left := current.AppendDiff(nil, nil, previous)
			previous.CopyFrom(current)
			return object{"entered": entered, "left": left, "count": current.Len(), "digest": decimal(current.Digest())}
		},
	}
}
