package main

import _ "github.com/retryvet/retryvet/analyzers/plugin"
