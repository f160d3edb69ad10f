module github.com/heddle-cl/heddle

go 1.26.0

require golang.org/x/sys v0.50.0
