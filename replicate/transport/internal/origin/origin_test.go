package origin

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCheck(t *testing.T) {
	patterns := []string{"*.cdn.test", "https://Site.test:8443", "[::1]:80"}
	for page, allowed := range map[string]bool{
		"": true, "https://game.test:4433": true, "https://GAME.test:4433": true, "https://game.test": false,
		"https://a.cdn.test": true, "https://cdn.test": false, "https://a.cdn.test.evil.test": false, "https://a.cdn.test:81": false,
		"https://site.test:8443": true, "http://site.test:8443": false, "https://[::1]:80": true,
		"null": false, "https://game.test:4433@evil.test": false, "%": false,
	} {
		err := Check(&http.Request{Host: "game.test:4433", Header: http.Header{"Origin": {page}}}, patterns)
		assert.Equal(t, allowed, err == nil, page)
	}
	assert.NoError(t, Validate(patterns))
	assert.Error(t, Validate([]string{"["}))
}
