package cli

import (
	"errors"

	"nacre/internal/recall"
)

func (a *app) pick(recall.HistoryRequest) error {
	return errors.New("the picker is not part of this build")
}
