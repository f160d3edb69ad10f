module github.com/heddle-cl/heddle

go 1.26
