"""The transports of a bot: in-process, stdio and HTTP. Each implements `base.BotProtocol`."""
