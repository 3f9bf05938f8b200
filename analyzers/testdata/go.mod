module example

go 1.26

require (
	github.com/hibiken/asynq v0.0.0
	github.com/sony/gobreaker v0.0.0
)

replace (
	github.com/hibiken/asynq => ./asynq
	github.com/sony/gobreaker => ./gobreaker
)
