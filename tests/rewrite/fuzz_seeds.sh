#!/bin/sh
set -eu
fixtures=$(dirname "$0")/fixtures
cp "$fixtures"/*.ptx "$fixtures"/*.cubin "$fixtures"/*.fatbin .
