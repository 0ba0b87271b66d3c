//go:build unix && !integration

package shell_test

var moreFlavours []flavour
