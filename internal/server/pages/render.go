//go:build !noserver

package pages

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"html/template"
	"io/fs"
	"mime"
	"net/http"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/regate-dev/regate/internal/audit/page"
)

var (
	//go:embed templates
	templateFiles embed.FS
	//go:embed static/pages.css
	ownStyle string
	//go:embed static/icon.svg
	icon string

	style       = page.Style() + ownStyle
	staticFiles = map[string]string{"pages.css": style, "icon.svg": icon}
)

// stylePath changes with the style sheet, so that browsers may keep that.
var stylePath = sync.OnceValue(func() string {
	sum := sha256.Sum256([]byte(style))
	return fmt.Sprintf("/static/pages.css?v=%x", sum[:6])
})

func serveStatic(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("name")
	content, ok := staticFiles[name]
	if !ok {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Cache-Control", "max-age=86400")
	http.ServeContent(w, r, name, time.Time{}, strings.NewReader(content))
}

// templates has each page by its file's name, joined with the layout and the parts.
var templates = sync.OnceValue(func() map[string]*template.Template {
	common := template.Must(template.New("layout.html").Funcs(functions).ParseFS(templateFiles, "templates/layout.html", "templates/parts.html"))
	files, _ := fs.Glob(templateFiles, "templates/*.html") // the pattern is valid
	all := map[string]*template.Template{}
	for _, file := range files {
		all[strings.TrimSuffix(path.Base(file), ".html")] = template.Must(template.Must(common.Clone()).ParseFS(templateFiles, file))
	}
	return all
})

// frame is what the layout is given.
type frame struct {
	*visit
	Title string
	Page  any
}

// render writes nothing unless the whole page could be made.
func (v *visit) render(status int, name, title string, data any) error {
	var out bytes.Buffer
	if err := templates()[name].Execute(&out, frame{v, title, data}); err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(status)
	_, _ = out.WriteTo(v.w) // it fails only if the browser has gone
	return nil
}

// download sends a file for the browser to save.
func (v *visit) download(name, contentType string, content []byte) error {
	v.w.Header().Set("Content-Type", contentType)
	v.w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	_, _ = v.w.Write(content) // it fails only if the browser has gone
	return nil
}
