module github.com/hibiken/asynq
