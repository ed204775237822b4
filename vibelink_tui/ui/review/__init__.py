"""The Review screen: one queue of waiting agents and answers, cleared by keyboard."""
