package main

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Each file is read right with no flags, or stops with the flag that settles it.
func TestShapesOfTables(t *testing.T) {
	t.Chdir(t.TempDir())
	for content, want := range map[string]string{
		// Titles.
		"Sales\nname,city,zone\nx,paris,a":                   "--tag name --tag city --tag zone\n",
		"Sales,,\nid,,n\n1,a,3\n2,b,4":                       "--number id --tag 'column 2' --number n\n",
		"Sales report, Q1\nname,city,n\nx,paris,2\ny,rome,3": "--tag name --tag city --number n\n",
		"Account,12345\n\nDate,Amount\n01/15/2020,5":         "--time Date --number Amount\n",
		"Source,Shop,\n\nid,name,n\n5,a,3\n6,b,4":            "--number id --tag name --number n\n",
		"Sales report, Q1\n\nname,city\nx,paris":             "--skip-lines 2",
		"name\nSmith, J\nDoe, K":                             "--skip-lines 1, and perhaps --delimiter",
		// Headers that are less full than some row.
		",a,b\n0,x,y\n1,z,w\n2,v,u":                                     "Indexed 3 items",
		"name,age,,\nx,3,,\ny,n/a,check,this\nz,5,,":                    "Indexed 3 items",
		"name,city,,\nx,paris,,\ny,rome,,\nz,oslo,check,this\nw,bern,,": "--skip-lines 0",
		"name,,\nx,,\ny,a,b":                                            "--skip-lines 0",
		"name,city,\nx,paris,\n,,\ny,rome,vip\nz,bern,":                 "--skip-lines 0",
		"a,b\nrow1,5,6\nrow2,7,8":                                       "--skip-lines 1 --header-rows 0",
		"id,Q1\n,Response\n1,Yes":                                       "--header-rows 2",
		"Q1,Q2\nLike it?,Why?\n\"{\"\"ImportId\"\":1}\",x\nYes,No":      "--header-rows 3",
		// Cells.
		"Name, Vorname;Ort\nA, B;Bonn\nC, D;Köln\nE, F": "--delimiter",
		"a,n\nx,\"1,234\"\ny,\"12,500\"\nz,\"1,25\"":    "line 4, column \"n\": \"1,25\" alone needs a decimal comma",
		"ip,ms\n192.168.100.200,5\n172.217.160.142,6":   "--tag ip ",
		"item,note\ndisk 5\",\"cut off\nbolt,y":         "line 2, column #2: the quote",
		"a,b,c\nx,y,z\n2,Smith, J,\nx,y,z":              "line 3 has 4 cells",
		"a,b\nx,5,\ny,6,":                               "Indexed 2 items",
		`{"data":[{"id":1},{"id":2}]}`:                  "The file has one record",
		// Footers.
		"a;n\nx;5\nGesamtergebnis;5":               "--footer-rows 1",
		"k,a,n,c\nq,x,5,EUR\n,Total,5,EUR":         "--footer-rows 1",
		"a,n\nx,5\nTotal,5\nExported by the shop,": "--footer-rows 2",
		"film,year\nAlien,1979\nTotal Recall,1990": "Indexed 2 items",
	} {
		require.NoError(t, os.WriteFile("f.csv", []byte(content), 0o600))
		var output strings.Builder
		run(t.Context(), []string{"build", "f.csv", "--db", "f.db"}, &output, &output)
		assert.Contains(t, output.String(), want, content)
	}
}
