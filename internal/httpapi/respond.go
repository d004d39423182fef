package httpapi

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"time"
)

// failure is the body of every error.
type failure struct {
	Error struct {
		Message string `json:"message"`
	} `json:"error"`
}

func fail(w http.ResponseWriter, status int, message string) {
	var body failure
	body.Error.Message = fmt.Sprintf("%.*s", maxMessage, message)
	writeJSON(w, status, body)
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		fail(w, http.StatusInternalServerError, "cannot write the result: "+err.Error())
		return
	}
	respond(w, status, "application/json", body.Bytes())
}

func respond(w http.ResponseWriter, status int, contentType string, body []byte) {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(writeTimeout)) // The server lifts it after the request.
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(status)
	_, _ = w.Write(body) // A client that has left needs no answer.
}
