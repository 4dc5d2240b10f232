package schema

// Pose is one state of an entity, with the shape that says which fields count.
type Pose struct {
	State       []uint32
	Shape       Shape
	Collections Collections // only those that the shape shows
}

// Tween is a point between two poses. To counts only if Progress is above zero.
type Tween struct {
	From, To Pose
	Progress float32
}
