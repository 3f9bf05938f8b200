package programs

import (
	"context"
	"time"

	"github.com/retryvet/retryvet/internal/retrymap/testdata/programs/again"
	"github.com/retryvet/retryvet/internal/retrymap/testdata/programs/orders"
)

// Deep has more calls between its layers than one trace follows, so its path is joined from two.
func Deep(ctx context.Context) error {
	return again.Do(2, time.Second, func() error { return down1(ctx) })
}

func down1(ctx context.Context) error  { return down2(ctx) }
func down2(ctx context.Context) error  { return down3(ctx) }
func down3(ctx context.Context) error  { return down4(ctx) }
func down4(ctx context.Context) error  { return down5(ctx) }
func down5(ctx context.Context) error  { return down6(ctx) }
func down6(ctx context.Context) error  { return down7(ctx) }
func down7(ctx context.Context) error  { return down8(ctx) }
func down8(ctx context.Context) error  { return down9(ctx) }
func down9(ctx context.Context) error  { return down10(ctx) }
func down10(ctx context.Context) error { return down11(ctx) }
func down11(ctx context.Context) error { return down12(ctx) }
func down12(ctx context.Context) error { return down13(ctx) }
func down13(ctx context.Context) error { return down14(ctx) }
func down14(ctx context.Context) error { return down15(ctx) }
func down15(ctx context.Context) error { return down16(ctx) }
func down16(ctx context.Context) error { return orders.Place(ctx) }
