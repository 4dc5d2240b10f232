module github.com/earshot-go/earshot/internal/bench

go 1.26.0

require (
	github.com/earshot-go/earshot v0.0.0
	github.com/stretchr/testify v1.12.1
)

require golang.org/x/exp v0.0.0-20261121134650-e1094eeca1b5 // indirect

require (
	github.com/paulmach/orb v0.14.0
	go.yaml.in/yaml/v3 v3.0.5 // indirect
	golang.org/x/sys v0.50.0 // indirect
)

replace github.com/earshot-go/earshot => ../..
