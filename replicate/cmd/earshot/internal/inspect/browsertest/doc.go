// Package browsertest tests the page of earshot inspect in Chromium. It is a module of
// its own, so that the library does not depend on a browser's driver.
package browsertest
